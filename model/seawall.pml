/*
 * Seawall's protocol for one key: a database, Redis, two nodes that read, and two writes.
 *
 * The row's value is its version. A Redis script is one atomic step. Nodes affect each other only
 * through Redis, so one node is modelled in full, and its rival only by what it does there.
 *
 * There is no clock. A read that starts at t compares instants with only one other, its horizon
 * t - W, where W is maxStaleness. So the model lets a horizon pass between any two steps, checks
 * the reads that start after it, and keeps one bit for an instant: "recent", or past the horizon.
 *
 * -DSTRONG checks a STRONG cache. Each -DNO_... removes one guard: see ./check.
 */

#define NODE   0
#define RIVAL  1
#define NOBODY 2

mtype = { EMPTY, VALUE, LEASE, MARK, TOMBSTONE };    /* the entry in Redis */
mtype = { PUSH, PONG, HIT, LEASED, REFUSED };        /* what Redis sends */
mtype = { NONE, PLACEHOLDER, TRACKED, UNTRACKED };   /* the node's local copy */

byte database;
bool past_horizon;

/* ---- What the contract promises. The protocol never reads these variables. ---- */

byte ended;       /* the newest version whose write has ended in Redis */
byte due;         /* the version that a read starting now must see */
byte lost_marks;  /* writes in progress whose mark Redis dropped */

#define max(a, b) (a > b -> a : b)

/* Redis holds a replaced value only if it lost a mark, and then only until that write ends. */
#define no_stale_fill (entry != VALUE || stored == database || lost_marks != 0 && stored >= ended)

/* ---- The node's connection: replies and pushes arrive late, but in order. ---- */

chan wire = [4] of { mtype, byte };
bool cut;

inline send(to, message, payload) {
    if
    :: to == NODE && !cut -> assert(len(wire) < 4); wire!message, payload
    :: else
    fi
}

/* ---- Redis ---- */

mtype entry = EMPTY;
byte stored;                 /* of a VALUE */
byte holder = NOBODY;        /* of a LEASE */
byte marks;                  /* of a MARK: one bit for each writer */
bool tracking;               /* the node has read the key since its last push */
bool write_time_known;       /* left by a TOMBSTONE, and kept by leases and values */
bool old_view;               /* the rival's load reads a snapshot taken before its lease */
bool written_since_view;     /* stands for comparing the write's time with that snapshot's */

/* One read earns one push. A node is not told of its own change. */
inline become(kind, author) {
    entry = kind; stored = 0; holder = NOBODY;
    if
    :: tracking && author != NODE -> tracking = false; send(NODE, PUSH, 0)
    :: else
    fi
}

#ifdef NO_MARK
#define may_lease (entry != VALUE && entry != LEASE)
#else
#define may_lease (entry == EMPTY || entry == TOMBSTONE)
#endif

#ifdef NO_LEASE_CHECK
#define holds_lease(n) (entry != MARK)
#else
#define holds_lease(n) (entry == LEASE && holder == n)
#endif

#ifdef NO_TOMBSTONE
#define view_is_new_enough(n) true
#else
#define view_is_new_enough(n) (n == NODE || !old_view || write_time_known && !written_since_view)
#endif

inline read_script(n) {
    if
    :: entry == VALUE -> send(n, HIT, stored)
    :: may_lease -> become(LEASE, n); holder = n; send(n, LEASED, 0)
    :: else -> send(n, REFUSED, 0)
    fi;
    tracking = tracking || n == NODE
}

inline fill_script(n, version) {
    if
    :: holds_lease(n) && view_is_new_enough(n) ->
       become(VALUE, n); stored = version; send(n, HIT, version);
       assert(no_stale_fill)
    :: else -> send(n, REFUSED, 0)
    fi;
    tracking = tracking || n == NODE
}

inline begin_write_script(writer) {
    marks = marks | (1 << writer);
    become(MARK, NOBODY)
}

inline end_write_script(writer) {
    marks = marks & ~(1 << writer);
    if
#ifdef NO_END_OF_WRITE
    :: marks == 0 && entry == MARK -> become(TOMBSTONE, NOBODY)
#else
    :: marks == 0 -> become(TOMBSTONE, NOBODY)
#endif
    :: else
    fi;
    write_time_known = true;
    written_since_view = old_view
}

/* ---- The rival ---- */

active proctype Rival() {
    byte version;

    do
    :: if
       :: d_step { may_lease -> read_script(RIVAL) }
          version = database
       :: d_step { old_view = true; version = database }
          d_step { may_lease -> read_script(RIVAL) }
       fi;
       d_step { fill_script(RIVAL, version); old_view = false; written_since_view = false; version = 0 }
    od
}

/* ---- The node ---- */

mtype copy = NONE;
byte copy_version;
mtype reply;             /* 0 until it arrives */
byte reply_version;
bool pinging;

bool read_recent;        /* the read in progress began recently */
bool copy_recent;        /* the command that fetched the copy was sent recently */
bool ping_recent;        /* so was the heartbeat in flight */
bool heartbeat_recent;   /* so was the last heartbeat that was answered */

/* The freshness rule. A heartbeat vouches only for what Redis tracks. */
#define fresh (copy == TRACKED && (copy_recent || heartbeat_recent) || copy == UNTRACKED && copy_recent)

#define answered_or_timed_out (reply != 0 || cut)

inline drop_copy() {
    copy = NONE; copy_version = 0; copy_recent = false
}

inline put_placeholder() {
    copy = PLACEHOLDER; copy_version = 0; copy_recent = past_horizon
}

inline install(version) {
    if
#ifndef NO_PLACEHOLDER
    :: copy != PLACEHOLDER
#endif
    :: else ->
       copy_version = version;
       if
       :: reply == HIT -> copy = TRACKED
       :: else -> copy = UNTRACKED; copy_recent = read_recent
       fi
    fi
}

inline reconnect() {
    cut = false; tracking = false;
#ifndef NO_RECONNECT_DROP
    drop_copy()
#endif
}

/* Calls get() again and again. It may miss at any time, as if its copy had been evicted. */
active proctype Reader() {
    byte due_at_start, version;

    do
    :: d_step { fresh -> assert(copy_version >= due) }
    :: d_step { cut -> reconnect() }
    :: d_step { read_recent = past_horizon; due_at_start = (past_horizon -> due : 0); put_placeholder() }
       d_step { read_script(NODE) }
       d_step { answered_or_timed_out -> version = (reply == HIT -> reply_version : database); reply_version = 0 }
       if
       :: d_step { reply == LEASED -> reply = 0; put_placeholder(); fill_script(NODE, version) }
       :: reply != LEASED
       fi;
       d_step {
           answered_or_timed_out ->
           assert(version >= due_at_start);
           install(version);
           reply = 0; reply_version = 0; read_recent = false; due_at_start = 0; version = 0
       }
    od
}

/* The node's I/O thread. It runs beside the reader, so a push can arrive before a reply is used. */
active proctype Connection() {
    do
    :: d_step { !pinging && !cut -> pinging = true; ping_recent = past_horizon; send(NODE, PONG, 0) }
    :: d_step {
           wire?PONG, _;
#ifdef NO_SEND_TIME
           heartbeat_recent = past_horizon;
#else
           heartbeat_recent = ping_recent;
#endif
           pinging = false; ping_recent = false
       }
    :: d_step {
           wire?PUSH, _;
#ifndef NO_PUSH
           drop_copy()
#endif
       }
    :: d_step { wire?[HIT, _] || wire?[LEASED, _] || wire?[REFUSED, _] -> wire?reply, reply_version }

    /* A silent cut. Redis may still run the node's commands, but nothing comes back. */
    :: d_step {
           !cut -> cut = true; pinging = false; ping_recent = false;
           do
           :: nempty(wire) -> wire?_, _
           :: empty(wire) -> break
           od;
           skip
       }
    od
}

/* ---- Writes ---- */

/* The rest of a write() whose mark is set. It leaves local copies alone, so it may be on either node. */
proctype Writer(bit writer) {
    byte version;
    bool ended_recently;

    d_step { database++; version = database; assert(no_stale_fill) }
    d_step {
        end_write_script(writer);
        ended = max(ended, version); lost_marks = lost_marks & ~(1 << writer);
        assert(no_stale_fill);
        ended_recently = past_horizon
    }

    /* It returns. BOUNDED owes it to reads that start W later, STRONG to every later read. */
#if !defined(STRONG)
    d_step { !past_horizon -> due = max(due, version) }
#elif !defined(NO_STRONG_WAIT)
    /* After waiting W, it can return before a read starts only if it ended before that read's horizon. */
    d_step { !ended_recently -> due = max(due, version) }
#else
    d_step { due = max(due, version) }
#endif
}

init {
    atomic { begin_write_script(0); run Writer(0) }
    atomic { begin_write_script(1); run Writer(1) }
}

/* ---- What happens by itself ---- */

active proctype World() {
    do
    :: d_step { !past_horizon -> past_horizon = true }

    /* Eviction, expiry, or a plain DEL. */
    :: d_step {
           entry != EMPTY ->
           lost_marks = lost_marks | marks;
           marks = 0; write_time_known = false;
           become(EMPTY, NOBODY)
       }
    od
}
