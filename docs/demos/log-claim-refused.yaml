# A line of Karpenter's log.
{
  "level": "ERROR",
  "logger": "controller",
  "message": "Reconciler error",
  "error": "creating node claim, NodeClaim.karpenter.sh \"general-q7w2d\" is invalid: spec.requirements: Too many: 32: must have at most 30 items"
}
