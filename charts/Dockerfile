# The one image that the shop, its stores and the recorder run in. It holds no code: that arrives a commit at a time.
# `faultreel prepare --runtime kind` downloads wheels/ and stores/. Docker's old builder must be able to build it too.
FROM python:3.12-slim AS libraries
COPY wheels /wheels
RUN python3 -m pip install --quiet --no-cache-dir --no-index --root-user-action ignore --no-warn-script-location \
    --ignore-installed --prefix /libraries /wheels/*.whl

FROM python:3.12-slim
COPY stores /opt/stores
COPY --from=libraries /libraries /usr/local
# The base image ships without bytecode, and twenty pods compiling the same libraries start slowly.
RUN python3 -m compileall -q -j 0 -x '/site-packages/|/tests?/' /usr/local/lib/python3.12 \
 && echo 'app:x:1000:1000::/app:/bin/sh' >>/etc/passwd
ENV PATH=$PATH:/opt/stores/bin PYTHONUNBUFFERED=1
USER 1000
