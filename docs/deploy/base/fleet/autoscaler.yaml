apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: dlmp-match
spec:
  fleetName: dlmp-match
  policy:
    type: Buffer
    buffer: {bufferSize: 4, minReplicas: 4, maxReplicas: 100}
  sync: # a match asks for a server for about 24 s, and Agones' default is 30
    type: FixedInterval
    fixedInterval: {seconds: 5}
