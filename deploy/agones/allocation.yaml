# Takes one ready host for a match. The answer's status has the address and port for the players:
#
#     kubectl create -f allocation.yaml -o yaml
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: instep
