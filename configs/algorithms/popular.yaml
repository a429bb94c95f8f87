display_name: Most popular
description: The items with the most users, for everyone
category: Baseline
adapter: popular
cost: 0.02
