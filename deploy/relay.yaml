# Relays, one to a node, each on UDP port 28748 of that node. Label the nodes that have a public address with
# instep-relay=true, name your own image below, and list those addresses in the game.
#
# There is no Service. A relay must see each player's own address and port, and all members of a room must reach
# the same relay; a load balancer would break both.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: instep-relay
spec:
  replicas: 1
  # The old relay must free the port first. Its rooms come back on the new one.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app: instep-relay}
  template:
    metadata:
      labels: {app: instep-relay}
    spec:
      hostNetwork: true
      nodeSelector: {instep-relay: "true"}
      automountServiceAccountToken: false
      containers:
        - name: relay
          image: instep:1.1.0
          args: [relay, --json]
          ports:
            - {name: relay, protocol: UDP, containerPort: 28748, hostPort: 28748}
          resources:
            requests: {cpu: 500m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
