apiVersion: v1
kind: Service
metadata:
  name: {{ include "dryfit.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "dryfit.labels" . | nindent 4 }}
spec:
  selector: {{- include "dryfit.selector" . | nindent 4 }}
  ports:
    # Serves /metrics and /catalog.
    - {name: metrics, port: 8080, targetPort: metrics}
