{{- define "shop.code" -}}
code-{{ .Values.commit | trunc 12 }}
{{- end }}

{{- define "shop.probe" -}}
httpGet: {path: {{ .path | quote }}, port: main}
periodSeconds: {{ max 1 (ceil .period) }}
timeoutSeconds: {{ max 1 (ceil .timeout) }}
failureThreshold: {{ .failures }}
{{- end }}

{{/* A shell script that starts an entity. A store's options follow it as arguments. */}}
{{- define "shop.start" -}}
{{- if .module -}}
tar -xzmf /code/code.tgz -C /app --no-overwrite-dir && cd /app && exec python3 -m "$@"
{{- else if eq .program "postgres" -}}
mkdir -p -m 700 "$DATA_DIR" && echo "$STORE_PASSWORD" >/app/password &&
{ [ -f "$DATA_DIR/PG_VERSION" ] || initdb -D "$DATA_DIR" -U shop -A password --pwfile /app/password --no-sync --no-locale -E UTF8; } &&
echo 'host all all all password' >"$DATA_DIR/pg_hba.conf" && rm -f "$DATA_DIR/postmaster.pid" &&
exec postgres -D "$DATA_DIR" -h '*' -k '' -c fsync=off -c log_line_prefix= "$@"
{{- else -}}
mkdir -p "$DATA_DIR" && exec valkey-server --dir "$DATA_DIR" --requirepass "$STORE_PASSWORD" --save '' --loglevel warning "$@"
{{- end }}
{{- end }}
