{{- define "recorder.container" -}}
image: {{ .Values.image }}
env: [{name: PYTHONPATH, value: /code/code.zip}]
securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
resources: {requests: {cpu: 50m, memory: 32Mi}, limits: {memory: 512Mi}}
volumeMounts: [{name: code, mountPath: /code}, {name: spool, mountPath: /spool}]
{{- end }}
# No container of the run may fill the machine's memory, even where its chart sets no limit.
apiVersion: v1
kind: LimitRange
metadata: {name: memory}
spec:
  limits: [{type: Container, default: {memory: 2Gi}, defaultRequest: {memory: 32Mi}}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: otlp-recorder}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata: {name: otlp-recorder}
immutable: true
binaryData:
  code.zip: {{ .Values.code | quote }}
---
apiVersion: v1
kind: Service
metadata: {name: otlp-recorder}
spec:
  selector: {app: otlp-recorder}
  ports: [{name: grpc, port: 4317}, {name: http, port: 4318}]
---
# A bare pod: a replacement would have lost the spool, so it is better that the run fails.
apiVersion: v1
kind: Pod
metadata:
  name: otlp-recorder
  labels: {app: otlp-recorder}
spec:
  serviceAccountName: otlp-recorder
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  volumes:
    - {name: code, configMap: {name: otlp-recorder}}
    - {name: spool, emptyDir: {sizeLimit: 4Gi}}
  containers:
    - name: receiver
      command: [python3, -m, faultreel.capture.receiver, /spool, --host=0.0.0.0, --http-port=4318, --grpc-port=4317]
      startupProbe: {tcpSocket: {port: 4318}, periodSeconds: 1, failureThreshold: 120}
      {{- include "recorder.container" . | nindent 6 }}
    - name: relay
      command: [python3, -m, faultreel.runtimes.kubernetes.relay, /spool]
      {{- include "recorder.container" . | nindent 6 }}
    {{- with .Values.links }}
    - name: links
      command: [python3, -m, faultreel.runtimes.link_proxy, 0.0.0.0, "7002", "{{ $.Values.seed | int64 }}"]
      args:
        - --await-callees
        {{- range . }}
        {{- range . }}
        - {{ .name }}={{ .proxyPort }}={{ .callee }}:{{ .port }}
        {{- end }}
        {{- end }}
      {{- include "recorder.container" $ | nindent 6 }}
    {{- end }}
{{- range $name, $routes := .Values.links }}
---
# The caller's hosts file gives this Service's address for the callee's name.
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}}
spec:
  selector: {app: otlp-recorder}
  ports:
    {{- range $routes }}
    - {name: port-{{ .port }}, port: {{ .port }}, targetPort: {{ .proxyPort }}}
    {{- end }}
{{- end }}
