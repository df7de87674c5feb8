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
 * -DSTRONG checks a STRONG cache. Each -DNO_... removes one guard, and -DNOLOOP turns on that
 * option of client tracking: see ./check.
 */

#define NODE   0
#define RIVAL  1
#define NOBODY 2

mtype = { EMPTY, VALUE, LEASE, MARK, TOMBSTONE };                /* the entry in Redis */
mtype = { PUSH, PONG, HIT, LEASED, BUSY, FILLED, REFUSED };      /* what Redis sends */
mtype = { NONE, WATCHED, TRACKED, UNTRACKED, UNCONFIRMED };      /* the node's local copy */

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

chan wire = [5] of { mtype, byte };
bool cut;

inline send(to, message, payload) {
    if
    :: to == NODE && !cut -> assert(len(wire) < 5); wire!message, payload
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

/*
 * One read earns one push, which follows the reply if the node made the change itself. Under NOLOOP
 * there is then no push, and the tracking ends all the same.
 */
inline become(kind, author) {
    entry = kind; stored = 0; holder = NOBODY;
    if
#ifdef NOLOOP
    :: tracking && author != NODE -> send(NODE, PUSH, 0)
#else
    :: tracking -> send(NODE, PUSH, 0)
#endif
    :: else
    fi;
    tracking = false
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

/* Returns the entry or grants the lease. A grant does not track the key. */
inline read_script(n) {
    if
    :: entry == VALUE -> send(n, HIT, stored); tracking = tracking || n == NODE
    :: may_lease -> send(n, LEASED, 0); become(LEASE, n); holder = n
    :: else -> send(n, BUSY, 0); tracking = tracking || n == NODE
    fi
}

inline fill_script(n, version) {
    if
    :: holds_lease(n) && view_is_new_enough(n) ->
       send(n, FILLED, 0); become(VALUE, n); stored = version;
#ifndef NO_FILL_READ
       tracking = tracking || n == NODE;
#endif
       assert(no_stale_fill)
    :: else -> send(n, REFUSED, 0)
    fi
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

bool end_in_flight;      /* of a write that has returned on this node */
bool overtaken;          /* this node has written the key since the read in progress began */

bool copy_recent;        /* the copy's load began recently, or the command that vouches for it was sent recently */
bool fill_recent;        /* the fill in flight was sent recently */
bool ping_recent;        /* so was the heartbeat in flight */
bool heartbeat_recent;   /* so was the last heartbeat that was answered */

/* The freshness rule. A heartbeat vouches only for what Redis tracks. */
#ifdef NO_FILL_CONFIRMATION
#define vouched_for (copy == TRACKED || copy == UNCONFIRMED)
#else
#define vouched_for (copy == TRACKED)
#endif
#define fresh (copy != NONE && copy != WATCHED && copy_recent || vouched_for && heartbeat_recent)

inline drop_copy() {
    copy = NONE; copy_version = 0; copy_recent = false
}

inline drop_tracked_copy() {
    if
    :: copy == WATCHED || copy == TRACKED -> drop_copy()
    :: else
    fi
}

/* Misses again and again, at any time, as if its copy had been evicted. */
active proctype Reader() {
    byte due_at_start, version;
    bool recent, behind_own_end;

    do
    :: d_step {
           cut -> cut = false; tracking = false;
#ifndef NO_RECONNECT_DROP
           drop_tracked_copy()
#endif
       }
    :: d_step {
           drop_copy(); overtaken = false;
           recent = past_horizon; due_at_start = (past_horizon -> due : 0);
#ifndef NO_WAIT_FOR_OWN_END
           behind_own_end = end_in_flight;
#endif
           read_script(NODE)
       }

       /* With anything but a hit, or after a time-out, it loads. */
       d_step {
           reply != 0 || cut ->
           if
           :: reply == HIT -> version = reply_version
           :: else -> version = database; recent = past_horizon
           fi;
           reply_version = 0
       }

       /* It returns, unless it may have overtaken its own node's end. Then it waits for that, and starts again. */
       d_step {
           if
           :: behind_own_end && reply != LEASED -> drop_copy()
           :: else ->
              assert(version >= due_at_start);
              if
              :: overtaken -> drop_copy()
#ifndef NO_WATCH
              :: !overtaken && reply == HIT && copy != WATCHED
#endif
              :: else ->
                 copy = (reply == HIT -> TRACKED : (reply == LEASED -> UNCONFIRMED : UNTRACKED));
                 copy_version = version;
#ifdef NO_LOAD_START
                 copy_recent = (reply == HIT -> recent : past_horizon)
#else
                 copy_recent = recent
#endif
              fi
           fi;
           reply = (reply == LEASED -> LEASED : 0); version = (reply == LEASED -> version : 0);
           recent = false; behind_own_end = false; due_at_start = 0; overtaken = true
       }

       /* Nobody waits for the fill, nor for its reply. */
       if
       :: d_step { reply == LEASED -> reply = 0; fill_recent = past_horizon && !cut; fill_script(NODE, version); version = 0 }
       :: reply != LEASED
       fi
    od
}

/* The node's I/O thread. It runs beside the reader, so a push can arrive before a reply is used. */
active proctype Connection() {
    do
    /* A local hit, on any thread. */
    :: d_step { fresh -> assert(copy_version >= due) }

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
           drop_tracked_copy()
#endif
       }
    :: d_step { wire?HIT, reply_version -> reply = HIT; copy = WATCHED }
    :: d_step { wire?[LEASED, _] || wire?[BUSY, _] -> wire?reply, _ }
    :: d_step {
           wire?FILLED, _;
           if
           :: copy == UNCONFIRMED -> copy = TRACKED; copy_recent = fill_recent
           :: else
           fi;
           fill_recent = false
       }

    /* The product drops the copy of an overtaken load. Keeping it covers that, and every other refusal too. */
    :: d_step {
           wire?REFUSED, _;
#ifdef NO_REFUSAL
           copy = (copy == UNCONFIRMED -> TRACKED : copy);
#else
           copy = (copy == UNCONFIRMED -> UNTRACKED : copy);
#endif
           fill_recent = false
       }

    /* A silent cut. Redis may still run the node's commands, but nothing comes back. */
    :: d_step {
           !cut -> cut = true; pinging = false; ping_recent = false; fill_recent = false;
           do
           :: nempty(wire) -> wire?_, _
           :: empty(wire) -> break
           od;
           skip
       }
    od
}

/* ---- Writes ---- */

#ifdef NO_LOST_MARK_LIMIT
#define mark_lasted(writer) true
#else
#define mark_lasted(writer) (!(lost_marks & (1 << writer)))
#endif

/* The rest of a write() whose mark Redis has acknowledged. */
proctype Writer(bit writer) {
    byte version;
    bool ended_recently;

    /*
     * A BOUNDED write returns as soon as it has committed. If its mark lasted until then, it is owed to the reads
     * that start W later. Writer 0 may be on the node itself, which owes it to every later read.
     */
    atomic {
        database++; version = database; assert(no_stale_fill);
#ifndef STRONG
        if
        :: due = (!past_horizon && mark_lasted(writer) -> version : due)
        :: writer == 0 ->
           end_in_flight = true; due = version;
#ifndef NO_LOCAL_DROP
           drop_copy(); overtaken = true
#endif
        fi
#endif
    }
    d_step {
        end_write_script(writer);
        ended = max(ended, version); lost_marks = lost_marks & ~(1 << writer);
        assert(no_stale_fill);
        end_in_flight = end_in_flight && writer != 0;
#ifdef STRONG
        ended_recently = past_horizon
#else
        /* Whatever became of the mark, it is owed to the reads that start W after its end has arrived. */
        due = (past_horizon -> due : max(due, version))
#endif
    }

#if defined(NO_STRONG_WAIT)
    d_step { due = max(due, version) }
#elif defined(STRONG)
    /* It returns, and is owed to every later read. After waiting W, it has ended before the horizon of any such read. */
    d_step { !ended_recently -> due = max(due, version) }
#endif
}

init {
    atomic { begin_write_script(0); run Writer(0) }
    atomic { begin_write_script(1); run Writer(1) }
}

/* ---- What happens by itself ---- */

inline lose_entry(author) {
    lost_marks = lost_marks | marks;
    marks = 0; write_time_known = false;
    become(EMPTY, author)
}

active proctype World() {
    do
    :: d_step { !past_horizon -> past_horizon = true }

    /* Eviction, expiry, or a plain DEL. */
    :: d_step { entry != EMPTY -> lose_entry(NOBODY) }

#ifdef NOLOOP
    /* Redis evicts to make room for one of the node's own commands, on any key, and counts that as the node's change. */
    :: d_step { entry != EMPTY -> lose_entry(NODE) }
#endif
    od
}
