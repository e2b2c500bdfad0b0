{{- if not (or .Values.existingSecret (lookup "v1" "Secret" .Release.Namespace (include "ownhand.secret" .))) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "ownhand.metadata" (list . "keys") | nindent 2 }}
  annotations:
    # A hook is no part of a release, so a rollback cannot bring back a key that has been changed.
    helm.sh/hook: pre-install,pre-upgrade
data:
  api-key: {{ printf "oh_%s" (randAlphaNum 48) | b64enc }}
  internal-key: {{ randAlphaNum 48 | b64enc }}
  redis-password: {{ randAlphaNum 48 | b64enc }}
{{- end }}
