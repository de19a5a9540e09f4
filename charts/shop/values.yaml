# Faultreel fills these in for each commit (runtimes/kubernetes/charts.py).
image: ""
commit: ""
# The commit's files: a gzipped tar, in base64.
code: ""
storePassword: ""
# Each entity's settings, with its `port` and `environment`.
entities: {}
# Placement groups, and the value of the `placement` node label that each one runs on. Empty: anywhere.
placement: {}
# Whether `priority: critical` may use a system priority class, which the kubelet never evicts.
criticalPods: false
# A folder of the node where stores keep their data across rollouts. Empty: it lasts as long as the pod.
storeFolder: ""
