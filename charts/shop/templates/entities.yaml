{{- range $name, $entity := .Values.entities }}
{{- $critical := and $.Values.criticalPods (eq ($entity.priority | default "") "critical") }}
{{- $onNode := and $entity.program $.Values.storeFolder }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector: {app: {{ $name }}}
  ports: [{name: main, port: {{ $entity.port }}}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  replicas: {{ $entity.replicas }}
  selector:
    matchLabels: {app: {{ $name }}}
  strategy:
    {{- if $entity.program }}
    type: Recreate
    {{- else }}
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
    {{- end }}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ if $entity.program }}2{{ else }}8{{ end }}
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      {{- with get $.Values.placement ($entity.node | default "a") }}
      nodeSelector: {placement: {{ . }}}
      {{- end }}
      tolerations:
        - {key: placement, operator: Exists}
        {{- if $critical }}
        - {key: node.kubernetes.io/memory-pressure, operator: Exists}
        - {key: node.kubernetes.io/disk-pressure, operator: Exists}
      priorityClassName: system-node-critical
        {{- end }}
      containers:
        - name: {{ $name }}
          image: {{ $.Values.image }}
          command: [sh, -c, {{ include "shop.start" $entity | quote }}, sh]
          args:
            {{- with $entity.module }}
            - {{ . | quote }}
            {{- end }}
            {{- range $option, $value := $entity.options }}
            {{- if eq $entity.program "postgres" }}
            - {{ printf "--%s=%s" $option $value | quote }}
            {{- else }}
            - {{ printf "--%s %s" $option $value | quote }}
            {{- end }}
            {{- end }}
          ports: [{name: main, containerPort: {{ $entity.port }}}]
          envFrom: [{secretRef: {name: stores}}]
          env:
            - {name: HOST, value: 0.0.0.0}
            - {name: PORT, value: "{{ $entity.port }}"}
            - {name: DATA_DIR, value: /data{{ if $entity.program }}/{{ $.Release.Namespace }}/{{ $name }}{{ end }}}
            {{- range $variable, $value := $entity.environment }}
            - {name: {{ $variable | quote }}, value: {{ $value | quote }}}
            {{- end }}
          resources:
            requests: {cpu: 5m, memory: {{ min 33554432 ($entity.memory | default 33554432) }}}
            limits:
              {{- with $entity.cpu }}
              cpu: {{ . | quote }}
              {{- end }}
              memory: {{ $entity.memory | default 1073741824 | int64 }}
          startupProbe: {tcpSocket: {port: main}, initialDelaySeconds: 1, periodSeconds: 1, failureThreshold: 120}
          {{- with $entity.readiness }}
          readinessProbe: {{- include "shop.probe" . | nindent 12 }}
          {{- end }}
          {{- with $entity.liveness }}
          livenessProbe: {{- include "shop.probe" . | nindent 12 }}
          {{- end }}
          {{- if $entity.module }}
          # Keep listening until every node has stopped sending new connections here.
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          {{- end }}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: code, mountPath: /code}
            - {name: app, mountPath: /app}
            - {name: data, mountPath: /data}
      volumes:
        - {name: code, configMap: {name: {{ include "shop.code" $ }}}}
        - {name: app, emptyDir: {sizeLimit: 64Mi}}
        {{- if $onNode }}
        - {name: data, hostPath: {path: {{ $.Values.storeFolder }}}}
        {{- else }}
        - {name: data, emptyDir: {sizeLimit: 1Gi}}
        {{- end }}
{{- end }}
