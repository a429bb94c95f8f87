display_name: Cluster-reduced CF
description: User neighbours on merged items and sampled users (ours)
category: Companions
adapter: cluster-reduced-cf
cost: 5
