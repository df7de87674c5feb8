/*
 * A tag that is known only after the load: a database, one entry, the tag's key, the log of tag writes,
 * one loading node and two writes, one after the other, that name only the tag. The first may come from
 * version 0.1.0, which has no log. Or it may mark the tag, and its writer may then die after the commit.
 *
 * The entry, the tag and the log may lie on three shards, so each command is a step of its own, and each
 * shard has its own clock. Those clocks tick at any time, and one tick can hold any number of steps.
 * No write names the key, so its lease always lasts and is left out. How long a copy that Redis has vouched
 * for stays fresh is in seawall.pml: a tag's key is watched as an entry is.
 *
 * Each -DNO_... removes one guard: see ./check.
 */

#define LAST_TICK 2
#define max(a, b) (a > b -> a : b)

byte database;

/* ---- What the contract promises. The protocol never reads these variables. ---- */

byte ended;        /* the newest version whose write of the tag has run in Redis, or has committed under its marks */
byte ended_here;   /* the newest version whose write has returned on the loading node */

/* ---- Redis. The log has the tag's clock; the entry's shard runs one tick ahead. ---- */

byte clock = 1;
#define entry_clock (clock + 1)

bool has_entry;
byte stored;

/* Generations are random, so none comes twice, and it is enough to know whether each copy of one is the current one. */
bool entry_matches;   /* the one that the entry names */
bool held_matches;    /* the last one that the loading node has seen */
bool prior_matches;   /* the last one that it had seen before its load */

bool has_tag;
byte known_since, written_at;
bool tag_marked;

bool has_log = true;
byte log_created_at, logged_at;
bool log_marked;

bool had_old_member;
bool writer_died;     /* its marks are no longer renewed */

inline lose_generation() {
    entry_matches = false; held_matches = false; prior_matches = false
}

inline read_tag() {
    known_since = (has_tag -> known_since : clock);
    has_tag = true
}

inline open_log() {
    if
    :: !has_log -> has_log = true; log_created_at = clock
    :: else
    fi
}

/* ---- The loading node ---- */

byte reading;        /* of the clock, from the last heartbeat */
bool written_here;   /* it has written the tag since its load began */
bool has_copy;       /* for local hits, and for callers who joined the load */
byte copy_version;

#ifdef NO_TAG_HISTORY
#define is_before_load(time) true
#elif defined(NO_STRICT_ORDER)
#define is_before_load(time) (time <= earlier)
#else
#define is_before_load(time) (time < earlier)
#endif

inline read_log() {
    open_log();
#if defined(NO_LOG)
    logged_quiet = true;
#elif defined(NO_LOG_AGE)
    logged_quiet = is_before_load(logged_at);
#else
    logged_quiet = is_before_load(max(logged_at, log_created_at));
#endif
#ifndef NO_LOG_MARK
    logged_quiet = logged_quiet && !log_marked;
#endif
#ifndef NO_OLD_MEMBER_CHECK
    logged_quiet = logged_quiet && !had_old_member;
#endif
}

inline keep_copy() {
#ifdef NO_LOCAL_TAG_WRITE
    has_copy = true;
#else
    has_copy = !written_here;
#endif
    copy_version = (has_copy -> version : 0)
}

active proctype Loader() {
    byte version, earlier, due;
    bool unwritten, recorded, logged_quiet;

end:
    do
    :: d_step {
           has_copy = false; copy_version = 0; written_here = false;
           earlier = reading; prior_matches = held_matches
       }
       version = database;

       /* The load ends, and its caller returns. Whoever else gets its value is owed the writes until now. */
       d_step {
           due = ended;
#ifdef NO_EARLIER_READING
           earlier = reading;
#endif
#ifdef NO_WAIT_FOR_HISTORY
           keep_copy(); assert(!has_copy || version >= due)
#endif
       }

       if
       /* Redis does not answer. The copy is current as of the load's start, so only the node's own writes are owed. */
       :: d_step { keep_copy() }

       ::
#ifdef NO_LOG_AFTER_TAG
          d_step { read_log() }
#endif
          d_step {
              read_tag(); held_matches = true;
              unwritten = prior_matches || is_before_load(written_at);
#ifndef NO_TAG_MARK
              unwritten = unwritten && !tag_marked;
#endif
              recorded = prior_matches || is_before_load(known_since)
          }
#ifndef NO_LOG_AFTER_TAG
          if
          :: d_step { !recorded -> read_log() }
          :: recorded
          fi;
#endif
          if
          :: unwritten && (recorded || logged_quiet) ->
             d_step { keep_copy(); assert(version >= due) }
             d_step { has_entry = true; stored = version; entry_matches = held_matches }
          :: else
          fi
       fi;
       d_step {
           version = 0; earlier = 0; prior_matches = false; due = 0;
           unwritten = false; recorded = false; logged_quiet = false
       }
    od
}

/* ---- Reads ---- */

/* On any node, whatever its own loader names. It is owed every write that Redis has had. */
active proctype Reader() {
end:
    do
#ifdef NO_TAG_CHECK
    :: d_step { has_entry -> assert(stored >= ended) }
#else
    :: d_step { has_entry -> read_tag(); assert(!entry_matches || stored >= ended) }
#endif
    :: d_step { has_copy -> assert(copy_version >= ended_here) }
    od
}

/* ---- Writes: one on any other node, and then one on the loading node ---- */

/* Each ends the write's own mark, if it has one. */
inline write_log() {
    d_step { open_log(); logged_at = clock; log_marked = log_marked && writer_died }
}

inline write_tag() {
    d_step { read_tag(); lose_generation(); written_at = clock; tag_marked = tag_marked && writer_died; ended = database }
}

inline end_write() {
#ifdef NO_LOG_FIRST
    write_tag(); write_log()
#else
    write_log(); write_tag()
#endif
}

active proctype Writer() {
    if
    :: database++; end_write()
    :: d_step { had_old_member = true; database++ } write_tag()
    :: d_step { open_log(); log_marked = true }
       d_step { read_tag(); lose_generation(); tag_marked = true }
       d_step { database++; ended = (tag_marked && log_marked -> database : ended) }
       if
       :: end_write()
       :: writer_died = true
       fi
    fi;
    database++;
    end_write();
    d_step { written_here = true; has_copy = false; copy_version = 0; ended_here = database }
}

/* ---- What happens by itself ---- */

active proctype World() {
end:
    do
    :: d_step { clock < LAST_TICK -> clock++ }
#ifdef NO_OWN_SHARDS_CLOCK
    :: d_step { reading = entry_clock }
#else
    :: d_step { reading = clock }
#endif

    /* Another key's load or read creates the tag. Redis may evict it, and the log, at any time. */
    :: d_step { !has_tag -> read_tag() }
    :: d_step { has_tag -> has_tag = false; lose_generation(); known_since = 0; written_at = 0; tag_marked = false }
    :: d_step { has_log -> has_log = false; log_created_at = 0; logged_at = 0; log_marked = false }

    /* A mark that lapses counts as a write. */
#ifdef NO_LAPSE_AS_WRITE
    :: d_step { writer_died && tag_marked -> tag_marked = false }
#else
    :: d_step { writer_died && tag_marked -> tag_marked = false; lose_generation(); written_at = clock }
#endif
    :: d_step { writer_died && log_marked -> log_marked = false; logged_at = clock }
    od
}
