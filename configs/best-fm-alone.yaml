# yaml-language-server: $schema=featquant.schema.json
description: What histories, the day and sittings are each worth to the best model's factorisation machine
extends: best
feature_sets:
  side: &side [user-id, item-id, age-group, gender, occupation, zip-region, genre, release-year]
  histories: &histories [*side, items-rated, rated-by, day]
  sittings: [*histories, same-ten-minutes, same-minute, same-second]
algorithms:
  - {name: bayesian-fm, params: {prior_per_feature: true}}
