# Dedicated hosts for four players each, of which two are always kept ready. Name your own image below.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: instep
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 28747
      # The host reports its health once a second.
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      # The host keeps an entry here for each connected player.
      lists:
        players:
          capacity: 4
      template:
        spec:
          containers:
            - name: host
              image: instep:1.1.0
              args: [host, --dedicated, --agones, --json, --players=2, --max-players=4, --rollback=8]
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: instep
spec:
  fleetName: instep
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 100
