// Nothing here changes a result: no sum is reordered, and no product is fused with an addition.
//
// Only operations with the same shape are fused, so whatever depends on one neuron stays out of the
// loop over its synapses.
#include "rule/code.h"

#include <limits.h>

typedef struct {
  Node **items;
  size_t count;
} Nodes;

static int input_count(const Node *node) {
  return operations[node->op].inputs;
}

// A buffer that was written before a loop and is used in it must last to the loop's end.
static void note_use(Buffer *buffer, const Node *root) {
  int position = root->position;
  for (const Block *block = root->block; block && buffer->writer; block = block->parent) {
    if (block->trips > 0 && buffer->writer->position < block->first) {
      position = block->last;
    }
  }
  buffer->last_use = position > buffer->last_use ? position : buffer->last_use;
}

static void visit_inputs(Node *node, const Node *root, void (*visit)(Buffer *, const Node *)) {
  for (int i = 0; i < input_count(node); i++) {
    if (node->fused[i]) {
      visit_inputs(node->fused[i], root, visit);
    } else {
      visit(node->inputs[i].buffer, root);
    }
  }
}

static void forget_uses(Buffer *buffer, const Node *root) {
  (void)root;
  buffer->reads = buffer->writes = buffer->last_use = buffer->last_write = 0;
  buffer->writer = NULL;
  buffer->overwritten_in = NULL;
}

static void note_read(Buffer *buffer, const Node *root) {
  buffer->reads++;
  note_use(buffer, root);
}

static void drop_read(Buffer *buffer, const Node *root) {
  (void)root;
  buffer->reads--;
}

// Takes removed nodes out of the list, numbers the rest from 1, and counts each buffer's uses.
static Nodes count_uses(Pool *pool, Routine *routine) {
  Nodes nodes = {0};
  Node *last = &routine->head;
  for (Node *node = last->next; node; node = node->next) {
    if (node->is_removed) {
      continue;
    }
    last = last->next = node;
    APPEND(pool, nodes.items, nodes.count, node);
    node->position = (int)nodes.count;
    if (node->op == OP_LOOP) {
      node->block->first = node->position;
    } else if (node->op == OP_END_LOOP) {
      node->block->last = node->position;
    }
    visit_inputs(node, node, forget_uses);
    if (node->target.buffer) {
      forget_uses(node->target.buffer, node);
    }
  }
  last->next = NULL;
  for (Node *node = routine->head.next; node; node = node->next) {
    visit_inputs(node, node, note_read);
    Buffer *target = node->target.buffer;
    if (target) {
      target->writer = target->writes++ == 0 ? node : target->writer;
      note_use(target, node);
    }
  }
  return nodes;
}

static void note_needed(Buffer *buffer, const Node *root) {
  (void)root;
  buffer->overwritten_in = NULL;
}

// A result is dead if nothing reads it, or if its block overwrites it first. A fault or a draw
// matters even so.
static void remove_dead_code(Nodes nodes) {
  for (size_t i = nodes.count; i-- > 0;) {
    Node *node = nodes.items[i];
    Buffer *target = node->target.buffer;
    if (target && target->region == REGION_SCRATCH) {
      bool has_effect = operations[node->op].fault != FAULT_NONE || node->op == OP_DRAW;
      node->is_removed =
          !has_effect && (target->reads == 0 || target->overwritten_in == node->block);
      if (node->op == OP_COPY && view_is_whole(&node->target)) {
        target->overwritten_in = node->block;
      }
    }
    visit_inputs(node, node, node->is_removed ? drop_read : note_needed);
  }
}

// A snapshot is only needed if its attribute is written while it is still in use.
static void remove_snapshots(Nodes nodes) {
  for (size_t i = nodes.count; i-- > 0;) {
    Node *node = nodes.items[i];
    Buffer *target = node->target.buffer;
    if (node->op == OP_SNAPSHOT) {
      Buffer *attribute = node->inputs[0].buffer;
      int next_write = attribute->last_write > 0 ? attribute->last_write : INT_MAX;
      node->op = OP_COPY;
      node->is_removed = target->writes == 1 && target->last_use < next_write;
      target->same_as = node->is_removed ? attribute : NULL;
    } else if (target) {
      target->last_write = node->position;
    }
  }
  for (size_t i = 0; i < nodes.count; i++) {
    for (int k = 0; k < input_count(nodes.items[i]); k++) {
      View *input = &nodes.items[i]->inputs[k];
      input->buffer = input->buffer->same_as ? input->buffer->same_as : input->buffer;
    }
  }
}

// Whether a tree that ran at `position` would read the same as a part of `consumer`.
static bool can_wait_for(const Node *tree, int position, const Node *consumer) {
  for (int i = 0; i < input_count(tree); i++) {
    const View *input = &tree->inputs[i];
    if (tree->fused[i]) {
      if (!can_wait_for(tree->fused[i], position, consumer)) {
        return false;
      }
      continue;
    }
    bool is_overwritten = input->buffer == consumer->target.buffer &&
                          !(op_is_elementwise(tree->op) && op_is_elementwise(consumer->op) &&
                            views_equal(input, &consumer->target));
    if (input->buffer->last_write > position || is_overwritten) {
      return false;
    }
  }
  return true;
}

static bool can_fuse(const Node *consumer, int input) {
  const View *view = &consumer->inputs[input];
  const Buffer *buffer = view->buffer;
  const Node *producer = buffer->writer;
  bool takes_tile = op_is_elementwise(consumer->op) ||
                    ((consumer->op == OP_TAKE || consumer->op == OP_PUT) && input == 0);
  if (!takes_tile || buffer->region != REGION_SCRATCH || buffer->reads != 1 ||
      buffer->writes != 1) {
    return false;
  }
  bool gives_tile = producer->op <= OP_TAKE && producer->block == consumer->block &&
                    producer->position < consumer->position;
  bool is_single = shape_count(view->shape) == 1 && shape_count(buffer->shape) == 1;
  bool lines_up = is_single || (view_is_whole(view) && view_is_whole(&producer->target));
  return gives_tile && lines_up && consumer->size + producer->size <= TREE_SIZE_MAX &&
         can_wait_for(producer, producer->position, consumer);
}

static void fuse(Nodes nodes) {
  for (size_t i = 0; i < nodes.count; i++) {
    Node *node = nodes.items[i];
    node->size = 1;
    for (int k = 0; k < input_count(node); k++) {
      if (can_fuse(node, k)) {
        node->fused[k] = node->inputs[k].buffer->writer;
        node->fused[k]->is_removed = true;
        node->size += node->fused[k]->size;
      }
    }
    if (node->target.buffer) {
      node->target.buffer->last_write = node->position;
    }
  }
}

void optimise(Pool *pool, Routine *routine) {
  remove_dead_code(count_uses(pool, routine));
  remove_snapshots(count_uses(pool, routine));
  fuse(count_uses(pool, routine));
  routine->length = count_uses(pool, routine).count;
}
