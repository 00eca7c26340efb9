duplicates: 0.05
columns:
  status: {choices: {paid: 8, open: 1, cancelled: 1}}
  email: {nulls: 0.2}
  quantity: {range: [1, 10], distribution: zipf}
  price: {range: [1, 200], mean: 40, stddev: 15}
  total: {sql: quantity * price}
  tags: {length: [0, 2], choices: [gift, sale, bulk]}
