# A line of Karpenter's log.
{
  "level": "ERROR",
  "logger": "controller",
  "message": "failed launching nodeclaim",
  "error": "creating instance, with fleet error(s), VcpuLimitExceeded"
}
