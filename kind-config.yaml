# The cluster that `--runtime kind` creates. Services choose a worker with `node:` in their deploy settings.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: reel # shows in node names, and so in tasks
networking:
  apiServerAddress: 127.0.0.1
kubeadmConfigPatches:
  # One control plane has nobody to elect, and on a busy laptop a missed lease restarts the component.
  - |
    kind: ClusterConfiguration
    controllerManager:
      extraArgs: {leader-elect: "false", kube-api-qps: "200", kube-api-burst: "400"}
    scheduler:
      extraArgs: {leader-elect: "false"}
  - |
    kind: KubeletConfiguration
    evictionPressureTransitionPeriod: 5s
    containerLogMaxSize: 5Mi
    failCgroupV1: false # the default until Kubernetes 1.35
    featureGates: {KubeletCrashLoopBackOffMax: true}
    crashLoopBackOff: {maxContainerRestartPeriod: 15s} # five minutes by default, which outlasts a run
  - |
    kind: JoinConfiguration
    nodeRegistration:
      kubeletExtraArgs: {housekeeping-interval: 4s} # how often CPU and memory are measured; 10s by default
  - |
    kind: InitConfiguration
    nodeRegistration:
      kubeletExtraArgs: {housekeeping-interval: 4s}
nodes:
  - role: control-plane
  - role: worker
    labels: {placement: a}
  - role: worker
    labels: {placement: b}
  # The small worker, for node-pressure faults. A kind node sees the whole machine, so its kubelet reserves all
  # but 900 MiB (filled in at creation), and keeps its volumes on the node's /tmp, a tmpfs cut down to 256 MiB.
  - role: worker
    labels: {placement: c}
    kubeadmConfigPatches:
      - |
        kind: JoinConfiguration
        nodeRegistration:
          taints: [{key: placement, value: c, effect: NoSchedule}]
          kubeletExtraArgs:
            system-reserved: memory=${RESERVED_MIB}Mi
            eviction-hard: memory.available<300Mi,nodefs.available<20%
            node-status-update-frequency: 1s # so that a taint follows its pressure at once
            root-dir: /tmp/kubelet
