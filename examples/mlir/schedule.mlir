// Gives each thread one row of each op, and each group four. It ends with buffers and gpu.launch.

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %ops = transform.structured.match ops{["linalg.matmul", "linalg.softmax"]} in %root
      : (!op) -> !op
    %rows, %blocks = transform.structured.tile_using_forall %ops tile_sizes [4]
      (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %row, %threads = transform.structured.tile_using_forall %rows tile_sizes [1]
      (mapping = [#gpu.thread<x>]) : (!op) -> (!op, !op)
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %parts = transform.structured.decompose_interface %softmax : (!op) -> !op
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !op
    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true} : (!op) -> !op
    %functions = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.foreach %functions : !op {
    ^bb0(%function: !op):
      %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!op) -> !op
      %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [4, 1, 1]
        sync_after_distribute = false : (!op) -> !op
    }
    transform.yield
  }
}
