"""A backup of the chart's bucket, restored to another bucket and to the Compose file's volume."""

import os
import subprocess

import grpc

from ownhand.v1.training_pb2 import PinStyleVersionRequest
from ownhand_client import Client
from ownhand_services.runtime.keys import Keys, new_secret
from tests.e2e.deploy.chart import ROOT
from tests.e2e.deploy.cluster import from_compose, running_cluster
from tests.e2e.deploy.work import enrol_and_train
from tests.e2e.system.helpers import refusal, sample_names, version_names
from tests.support.servers import bucket_store, program


def rclone(s3, *arguments):
    remote = {"TYPE": "s3", "PROVIDER": "Other", "ENV_AUTH": "false", "ENDPOINT": s3["AWS_ENDPOINT"]}
    remote |= {"ACCESS_KEY_ID": s3["AWS_ACCESS_KEY_ID"], "SECRET_ACCESS_KEY": s3["AWS_SECRET_ACCESS_KEY"]}
    environment = {f"RCLONE_CONFIG_S3_{name}": value for name, value in remote.items()}
    environment |= {"RCLONE_CONFIG": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"}
    subprocess.run([program("rclone"), *arguments], env=environment, check=True)


def holdings(client):
    return {
        writer.name: (
            writer,
            sample_names(client, writer.name),
            [client.export_style(version) for version in version_names(client, writer.name)],
            writer.style and client.write("as before", style=writer.name, seed=1).file.data,
        )
        for writer in client.writers()
    }


def test_a_store_copied_to_a_new_system_with_an_empty_redis_has_every_writer_key_and_style(cluster, s3, tmp_path):
    keys = Keys(bucket_store(s3, "chart"))
    other, revoked = new_secret(), new_secret()
    keys.add(other, "other", ["admin"])
    keys.revoke(keys.add(revoked, "default", ["admin"]).id)
    pinned = enrol_and_train(cluster.client, "pinned")
    cluster.client.train(pinned)
    cluster.client.training.PinStyleVersion(PinStyleVersionRequest(name=f"{pinned}/styles/1"))
    with Client(cluster.grpc_address, other) as client:
        enrol_and_train(client, "theirs")
        before = {cluster.key: holdings(cluster.client), other: holdings(client)}
    assert before[cluster.key][pinned][0].style == f"{pinned}/styles/1"
    assert list(before[other]) == ["writers/theirs"]

    backup = tmp_path / "data" / "store"
    rclone(s3, "sync", "--checksum", "s3:ownhand/chart", backup)
    rclone(s3, "copy", "--s3-no-check-bucket", backup, "s3:ownhand/restored")
    rclone(s3, "check", "--download", "s3:ownhand/chart", "s3:ownhand/restored")

    secrets = {f"OWNHAND_{name}": new_secret() for name in ("API_KEY", "INTERNAL_KEY")}
    secrets["OWNHAND_REDIS_PASSWORD"] = "with/signs+that#a@URL:minds"
    with running_cluster(from_compose(ROOT / "deploy" / "compose.yaml", secrets), tmp_path) as restored:
        for key, expected in before.items():
            with Client(restored.grpc_address, key) as client:
                assert holdings(client) == expected
        with Client(restored.grpc_address, revoked) as client:
            assert refusal(client.catalog).code == grpc.StatusCode.UNAUTHENTICATED
        assert restored.client.train(pinned).style == f"{pinned}/styles/3"
