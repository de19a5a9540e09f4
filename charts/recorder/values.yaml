# Faultreel fills these in for each run (runtimes/kubernetes/recorder.py).
image: ""
# The Python modules that the pod runs: a zip, in base64.
code: ""
seed: 0
# Each link's Service name, and its routes: {name, port, proxyPort, callee}.
links: {}
