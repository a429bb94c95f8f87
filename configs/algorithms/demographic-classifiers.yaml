display_name: Demographic classifiers
description: Two classifiers on user attributes and the neighbours' estimate (ours)
category: Companions
adapter: demographic-hybrid
params: {classifiers: true, ratings_weight: 1}
cost: 3
