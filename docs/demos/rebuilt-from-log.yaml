# A line of Karpenter's log, and no manifests.
{
  "level": "ERROR",
  "logger": "controller",
  "message": "could not schedule pod",
  "Pod": {"name": "web", "namespace": "default"},
  "error": "incompatible with nodepool \"general\", did not tolerate dedicated=batch:NoSchedule"
}
