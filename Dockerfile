# Serves recorded episodes:
#   docker build -t faultreel . && docker run --rm -p 127.0.0.1:8000:8000 faultreel
# Add -v "$PWD/recorded:/app/recorded:ro" to play recordings of your own.
FROM python:3.12-slim
RUN --mount=target=/source pip install --no-cache-dir --root-user-action ignore '/source[episodes]' \
 && mkdir /app && chown 1000 /app
USER 1000
ENV HOME=/app USER=app
WORKDIR /app
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
CMD ["faultreel", "serve", "--host", "0.0.0.0"]
