data: depaulmovie
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  weekend: {type: category, column: time}
  location: {type: category, column: location}
  companion: {type: category, column: companion}
feature_sets:
  all: [user-id, item-id, weekend, location, companion]
algorithms: [probe, ridge]
