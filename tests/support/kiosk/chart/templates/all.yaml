apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-app}
data:
  app.py: {{ .Files.Get "app.py" | quote }}
{{- range $name, $service := .Values.services }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $.Release.Name }}-{{ $name }}}
spec:
  selector: {role: {{ $name }}}
  ports: [{port: 80, targetPort: 8000}]
---
apiVersion: apps/v1
kind: {{ $service.kind | default "Deployment" }}
metadata: {name: {{ $.Release.Name }}-{{ $name }}}
spec:
  selector: {matchLabels: {role: {{ $name }}}}
  template:
    metadata: {labels: {role: {{ $name }}}}
    spec:
      {{- with $service.placement }}
      nodeSelector: {placement: {{ . }}}
      tolerations: [{key: placement, operator: Exists}]
      {{- end }}
      containers:
        - name: app
          image: {{ $service.image | default $.Values.image }}
          command: [python3, /app/app.py]
          env:
            - {name: SPOOL_MS, value: "{{ $service.spoolMs | default 1 }}"}
            {{- with $service.calls }}
            - {name: NEXT, value: {{ $.Release.Name }}-{{ . }}}
            {{- end }}
          ports: [{containerPort: 8000}]
          readinessProbe: {tcpSocket: {port: 8000}, periodSeconds: 1}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          volumeMounts: [{name: app, mountPath: /app}]
      volumes: [{name: app, configMap: {name: {{ $.Release.Name }}-app}}]
{{- end }}
