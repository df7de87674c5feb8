/*
 * One watch of SQL tracking, one writer and one load. The writer may be cut off, and may die once it has committed.
 * An entry that lacks the commit must have a tag that the writer has named, unless it was given up during its commit and then died.
 */
bool published;      /* The registry has the watch. */
bool known;          /* The writer's view has it. */
bool view_is_old;
bool given_up;       /* The writer has been silent for so long that nobody waits for it. */
bool reported;       /* Its last report was of a version that has the watch. */
bool holds_back;     /* It has an open commit from before the watch. */
bool in_use;
bool named;          /* A mark, the outbox or the journal has a tag that the entry holds. */
bool committed, over, died;
bool committing;     /* It has taken its tags, and has yet to commit. */
bool given_up_during_commit;
bool stored_stale;

inline take_tags() {
#ifdef NO_RECENT_TAG
  named = named || known
#else
  named = named || known || view_is_old
#endif
}

active proctype network() {
end:
  do
  :: atomic { !died -> known = published; view_is_old = false; given_up = false }
  :: view_is_old = true
  :: atomic { view_is_old -> given_up = true }
#ifdef NO_HOLDING_BACK
  :: atomic { !died && !given_up -> reported = known }
#else
  :: atomic { !died && !given_up -> reported = known && !holds_back }
#endif
  od
}

active proctype writer() {
  holds_back = !known;
  atomic { take_tags(); committing = true }
  atomic { committed = true; committing = false }
  if
  :: died = true
  :: atomic {
#ifndef NO_SECOND_CHECK
       take_tags();
#endif
       holds_back = false
     }
  fi;
  over = true
}

active proctype reader() {
  bool was_in_use, saw_commit;
  published = true;
  if
  :: atomic { reported || given_up -> in_use = true; given_up_during_commit = !reported && committing }
  :: skip
  fi;
  atomic { was_in_use = in_use; saw_commit = committed }
  if
  :: atomic { reported -> in_use = true }
  :: skip
  fi;
#ifdef NO_VIEW_AFTER_USE
  stored_stale = in_use && !saw_commit;
#else
  stored_stale = was_in_use && !saw_commit;
#endif
  over -> assert(!stored_stale || named || (died && given_up_during_commit))
}
