32: >-
  Balanced. Karpenter forgets the pods of a node that is no candidate when its NodeClaim changes, until it reads the
  Node again within a minute. The recorder falls in that minute, so the pool's disruption cost is too low.
137: As 32. Karpenter logs a pool's disruption cost of 7, where its pods give 8.
