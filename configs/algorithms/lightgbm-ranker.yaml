display_name: LightGBM ranker
description: Boosted trees that re-rank the probe's best candidates (LightGBM)
category: Rankers
adapter: lightgbm-ranker
cost: 1
