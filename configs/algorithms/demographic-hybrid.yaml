display_name: Demographic hybrid
description: User neighbours by ratings and by user attributes (ours)
category: Companions
adapter: demographic-hybrid
cost: 0.5
