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
  ports: [{name: metrics, port: 9000}, {name: web, port: 80, targetPort: web}]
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
          {{- if not $service.language }}
          command: [python3, /app/app.py]
          {{- end }}
          env:
            - {name: WORK_MS, value: "1"}
            {{- with $service.calls }}
            - {name: NEXT, value: {{ $.Release.Name }}-{{ . }}}
            {{- end }}
          ports: [{name: metrics, containerPort: 9000}, {name: web, containerPort: 8000}]
          {{- with $service.memory }}
          resources: {limits: {memory: {{ . }}}}
          {{- end }}
          volumeMounts: [{name: app, mountPath: /app}]
      volumes: [{name: app, configMap: {name: {{ $.Release.Name }}-app}}]
{{- end }}
