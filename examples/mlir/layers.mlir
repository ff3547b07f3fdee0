// c + a b
func.func @matmul(%a: tensor<8x5xf32>, %b: tensor<5x3xf32>, %c: tensor<8x3xf32>) -> tensor<8x3xf32> {
  %sum = linalg.matmul ins(%a, %b : tensor<8x5xf32>, tensor<5x3xf32>)
                       outs(%c : tensor<8x3xf32>) -> tensor<8x3xf32>
  return %sum : tensor<8x3xf32>
}

// Of each row.
func.func @softmax(%x: tensor<8x3xf32>, %y: tensor<8x3xf32>) -> tensor<8x3xf32> {
  %result = linalg.softmax dimension(1) ins(%x : tensor<8x3xf32>)
                           outs(%y : tensor<8x3xf32>) -> tensor<8x3xf32>
  return %result : tensor<8x3xf32>
}
