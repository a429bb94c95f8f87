description: Table 1's trials, and an hour a fold for each AutoML tool with its own defaults
time_limit: 86400
algorithms:
  knn: {tune: {trials: 200}}
  random-forest: {tune: {trials: 20}, cost: 25}
  hist-gradient-boosting: {tune: {trials: 20}, cost: 6}
  wide-deep: {tune: {trials: 300}}
  din: {tune: {trials: 100}}
  auto-sklearn: {seconds: 3600, time_limit: 7200}
  h2o: {seconds: 3600, time_limit: 7200}
  flaml: {seconds: 3600, time_limit: 7200}
