/* Graphs, their executables, and the memory that they allocate. */
#pragma once
#include "../work/work.h"

struct edge {
    struct node_of_graph *from, *to;
    CUgraphEdgeData data;
};

/* It owns its nodes. `origin` is the id of what it was cloned from. One that is `embedded` belongs to a node. */
struct graph {
    struct object head;
    struct list conditions, user_objects; /* the second has one item for each reference */
    uint64_t origin;
    unsigned executables;
    bool is_embedded, is_captured;
};

struct node_of_graph {
    struct object head;
    struct work work;
    struct attributes *attributes; /* of a kernel */
    struct list inward, outward;   /* edges */
    struct list bodies;            /* a child's graph, or a conditional's */
    struct memory *memory;         /* that it allocates or frees */
    uint64_t origin, condition;
    bool is_disabled;
    size_t waits;      /* for sorting, */
    struct task *task; /* and for a launch */
};
#define EACH_NODE(name, graph) EACH(node_of_graph, name, (graph)->head.owned)
#define GRAPH(name, handle) ENTER(INIT); FIND(graph, name, handle, GRAPH, INVALID_VALUE)
#define NODE(name, handle) ENTER(INIT); FIND(node_of_graph, name, handle, NODE, INVALID_VALUE)

/* graph.c */
struct graph *new_graph(void);
struct graph *clone_graph(const struct graph *graph);
bool has_node_of(const struct graph *graph, CUgraphNodeType type);
bool has_memory_nodes(const struct graph *graph);
CUresult check_tails(const struct graph *graph, const CUgraphNode *nodes, size_t count);
CUresult add_edge(struct node_of_graph *from, struct node_of_graph *to, const CUgraphEdgeData *data);
struct list sorted_nodes(const struct graph *graph); /* it is short if there is a cycle */
void end_node(void *node);

/* node.c */
CUresult add_node(CUgraphNode *made, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges, size_t count,
                  CUgraphNodeParams *given, const struct attributes *attributes);
CUresult change_node(struct node_of_graph *node, const CUgraphNodeParams *given);
bool has_unused_condition(const struct graph *graph);

/* executable.c */
CUresult change_in_executable(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams *given);

/* memory.c */
CUresult adopt_memory(struct node_of_graph *node, CUgraphNodeParams *given);
void drop_graph_memory(void *memory);
CUresult reserve_memory(struct list nodes);
CUresult lease_memory(struct list nodes, bool frees_first);
CUresult free_graph_memory(struct memory *memory);
CUresult free_graph_memory_after(struct memory *memory, struct stream *stream);

/* user_object.c */
void retain_user_object(void *object);
void release_user_object(void *object);
