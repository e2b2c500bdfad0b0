from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import serve
from ownhand_services.training.enrolment.service import EnrolmentService
from ownhand_services.training.service import Training


def run(runtime: Runtime) -> None:
    training = Training(runtime)
    runtime.repeat(training.jobs.requeue_lost, 2)
    runtime.repeat(runtime.hands.finish_deletions, 2)
    runtime.repeat(runtime.hands.purge_orphans, 3600)
    serve(runtime, {"TrainingService": training, "EnrolmentService": EnrolmentService(runtime)})
