apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shop.code" . }}
immutable: true
binaryData:
  code.tgz: {{ .Values.code | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: stores
stringData:
  STORE_PASSWORD: {{ .Values.storePassword | quote }}
