// All who subscribe to the same fields of a session share a feed, which encodes each frame once.
// After every change, `review` decides what the feed does next.
//
//   idle ---> the timer waits until a subscriber is due ---> a job encodes and sends a frame
//    ^                                                                    |
//    +-------------- everyone has this version, or has a backlog ---------+
//
// A feed ends when its last subscriber has left and it has no job queued.
#include "api/feed.h"

#include "api/things.h"
#include "codec/identifier.h"

#include <utlist.h>

typedef struct Subscription {
  struct Feed *feed;
  Client *client;
  double interval;  // in milliseconds
  uint64_t due_at;  // in the loop's
  uint64_t version; // it is sent only frames of a later one
  struct Subscription *prev, *next;
  struct Subscription *client_prev, *client_next;
} Subscription;

typedef struct Feed {
  Watcher watcher;
  Api *api;
  Session *session; // NULL once it has no subscribers
  Subscription *subscriptions;
  FieldList fields;

  uint64_t version; // of the session: it grows with each change
  bool all_waiting; // no subscriber has this version, and the next frame is arranged already
  JsonWriter frame;
  uint64_t frame_version;
  bool frame_running;

  Job job; // a frame is read from the session like anything else
  bool job_queued;
  uv_timer_t timer;
} Feed;

// A larger frame is freed once it is sent, and encoded again for anyone who was not ready for it.
enum { KEPT_FRAME_BYTES = 4 << 10 };
// What a subscription counts for in its user's memory: the most that it can keep alive.
enum { SUBSCRIPTION_BYTES = sizeof(Subscription) + sizeof(Feed) + KEPT_FRAME_BYTES };
// A connection may have this many even when the quota is used up, so that the page still works.
enum { SUBSCRIPTIONS_PAST_QUOTA = 16 };

static void review(Feed *feed);

static void free_feed(uv_handle_t *timer) {
  Feed *feed = CONTAINER_OF(timer, Feed, timer);
  json_writer_free(&feed->frame);
  free(feed);
}

static void leave(Subscription *subscription) {
  Feed *feed = subscription->feed;
  Client *client = subscription->client;
  DL_DELETE(feed->subscriptions, subscription);
  DL_DELETE2(client->subscriptions, subscription, client_prev, client_next);
  client->subscription_count--;
  budget_count_own(&client->account->models.budget, -SUBSCRIPTION_BYTES);
  free(subscription);
  if (!feed->subscriptions) {
    session_unwatch(feed->session, &feed->watcher);
    feed->session = NULL;
    review(feed);
  }
}

// A reader with a backlog is passed over, and gets the newest frame when it has caught up.
static bool wants_frame(const Subscription *subscription) {
  return subscription->version != subscription->feed->version &&
         rpc_peer_backlog(subscription->client->peer) == 0;
}

static void send_frame(Job *job) {
  Feed *feed = CONTAINER_OF(job, Feed, job);
  uint64_t now = uv_now(feed->timer.loop);
  for (Subscription *to = feed->subscriptions; to; to = to->next) {
    if (wants_frame(to) && to->due_at <= now && to->version < feed->frame_version) {
      if (!feed->frame.failed) {
        rpc_notify(to->client->peer, "session.frame", feed->frame.text, feed->frame.length);
        feed->api->frames_sent++;
      }
      to->version = feed->frame_version;
      // On a grid, so that all who ask for one rate are due together, and share a frame.
      to->due_at = (uint64_t)ceil((floor((double)now / to->interval + 1e-6) + 1) * to->interval);
      feed->all_waiting = false;
    }
  }
  if (feed->frame.capacity > KEPT_FRAME_BYTES) {
    json_writer_free(&feed->frame);
    feed->frame_version = 0;
  }
  job_succeed(job);
}

static Work encode_frame(Job *job, TimeBudget *time_budget) {
  (void)time_budget;
  Feed *feed = CONTAINER_OF(job, Feed, job);
  const Simulation *simulation = job_simulation(job);
  JsonWriter *frame = &feed->frame;
  json_writer_rewind(frame);
  json_open_object(frame);
  json_string(json_at(frame, "session"), hex_of((uint64_t)job->session->row.id).text);
  json_integer(json_at(frame, "tick"), simulation->at.tick);
  json_boolean(json_at(frame, "running"), feed->frame_running);
  fields_write(frame, &feed->fields, simulation);
  json_close_object(frame);
  return WORK_DONE;
}

static void begin_frame(Job *job) {
  Feed *feed = CONTAINER_OF(job, Feed, job);
  if (feed->frame_version == feed->version || !feed->session) {
    send_frame(job);
    return;
  }
  feed->frame_version = feed->version;
  feed->frame_running = job->session->row.pace.running;
  feed->api->frames_encoded++;
  job_read(job, fields_cost(&feed->fields, &job->session->simulation), encode_frame, send_frame);
}

static void end_frame(Job *job, const Error *error) {
  Feed *feed = CONTAINER_OF(job, Feed, job);
  feed->job_queued = false;
  if (!error || !feed->session) { // only deletion and shutdown fail a frame
    review(feed);
  }
}

static void review_when_due(uv_timer_t *timer) {
  review(CONTAINER_OF(timer, Feed, timer));
}

// Arranges whatever comes next: a frame now, one later, or the feed's end.
static void review(Feed *feed) {
  if (feed->job_queued) {
    return;
  }
  if (!feed->subscriptions) {
    uv_close((uv_handle_t *)&feed->timer, free_feed);
    return;
  }
  uint64_t due_at = UINT64_MAX;
  for (const Subscription *to = feed->subscriptions; to; to = to->next) {
    due_at = wants_frame(to) && to->due_at < due_at ? to->due_at : due_at;
  }
  uint64_t now = uv_now(feed->timer.loop);
  if (due_at <= now) {
    feed->job = (Job){begin_frame,
                      end_frame,
                      .priority = PRIORITY_RUN,
                      .user = feed->subscriptions->client->account->user,
                      .caller = feed,
                      .effect = JOB_READS};
    feed->job_queued = true;
    session_submit(feed->session, &feed->job);
  } else if (due_at != UINT64_MAX) {
    uv_timer_start(&feed->timer, review_when_due, due_at - now, 0);
  }
}

static void note_change(Watcher *watcher) {
  Feed *feed = (Feed *)watcher;
  feed->version++;
  if (!feed->all_waiting) {
    feed->all_waiting = true;
    review(feed);
  }
}

// To the subscriptions from `first` up to `end`.
static void send_event_to(const Subscription *first, const Subscription *end,
                          const SessionEvent *event) {
  const Feed *feed = first->feed;
  JsonWriter text = {0};
  json_open_object(&text);
  json_string(json_at(&text, "session"), hex_of((uint64_t)feed->session->row.id).text);
  json_integer(json_at(&text, "tick"), event->tick);
  json_string(json_at(&text, "event"), event->name);
  if (event->outcome) {
    json_string(json_at(&text, "outcome"), event->outcome);
  }
  json_close_object(&text);
  for (const Subscription *to = first; to != end; to = to->next) {
    if (text.failed) {
      rpc_peer_dismiss(to->client->peer, "out of memory"); // rather than lose an event in silence
    } else {
      rpc_notify(to->client->peer, "session.event", text.text, text.length);
    }
  }
  json_writer_free(&text);
}

static void send_event(Watcher *watcher, const SessionEvent *event) {
  send_event_to(((Feed *)watcher)->subscriptions, NULL, event);
}

static void detach(Watcher *watcher) {
  Subscription *subscription = NULL;
  Subscription *next = NULL;
  DL_FOREACH_SAFE (((Feed *)watcher)->subscriptions, subscription, next) {
    leave(subscription);
  }
}

static bool same_fields(const FieldList *a, const FieldList *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++) {
    same = strcmp(field_name(&a->items[i]), field_name(&b->items[i])) == 0;
  }
  return same;
}

static Feed *feed_of(Api *api, Session *session, const FieldList *fields, Error *error) {
  for (Watcher *watcher = session->watchers; watcher; watcher = watcher->next) {
    if (same_fields(&((Feed *)watcher)->fields, fields)) {
      return (Feed *)watcher;
    }
  }
  Feed *feed = calloc(1, sizeof *feed);
  if (!feed) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  *feed = (Feed){{send_event, note_change, detach}, api, session, NULL, *fields, .version = 1};
  if (!session_watch(session, &feed->watcher, error)) {
    free(feed);
    return NULL;
  }
  uv_timer_init(api->sessions->loop, &feed->timer);
  return feed;
}

// The subscription is in the client's list and in one of the session's. Both are searched in step,
// so the time is that of the shorter.
static Subscription *subscription_to(const Client *client, const Session *session) {
  Subscription *own = client->subscriptions;
  for (const Watcher *watcher = session->watchers; watcher; watcher = watcher->next) {
    for (Subscription *one = ((const Feed *)watcher)->subscriptions; one && own; one = one->next) {
      if (one->client == client) {
        return one;
      }
      if (own->feed->session == session) {
        return own;
      }
      own = own->client_next;
    }
  }
  return NULL;
}

bool feeds_subscribe(Client *client, Session *session, const FieldList *fields, double max_hz,
                     Error *error) {
  Subscription *earlier = subscription_to(client, session);
  if (!earlier && client->subscription_count >= SUBSCRIPTIONS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "a connection may hold %d subscriptions",
                SUBSCRIPTIONS_MAX);
  }
  if (client->subscription_count >= SUBSCRIPTIONS_PAST_QUOTA &&
      !account_check(client->account, QUOTA_MEMORY, error)) {
    return false;
  }
  Subscription *subscription = malloc(sizeof *subscription);
  if (!subscription) {
    return FAIL_NO_MEMORY(error);
  }
  Feed *feed = feed_of(client->api, session, fields, error);
  if (!feed) {
    free(subscription);
    return false;
  }
  *subscription = (Subscription){feed, client, 1000 / max_hz, .version = feed->version - 1};
  DL_APPEND(feed->subscriptions, subscription);
  DL_APPEND2(client->subscriptions, subscription, client_prev, client_next);
  client->subscription_count++;
  budget_count_own(&client->account->models.budget, SUBSCRIPTION_BYTES);
  review(feed);
  if (earlier) {
    leave(earlier);
  }
  return true;
}

void feeds_unsubscribe(Client *client, const Session *session) {
  Subscription *subscription = subscription_to(client, session);
  if (subscription) {
    leave(subscription);
  }
}

void feeds_leave_all(Client *client) {
  Subscription *subscription = NULL;
  Subscription *next = NULL;
  DL_FOREACH_SAFE2 (client->subscriptions, subscription, next, client_next) {
    leave(subscription);
  }
}

void feeds_leave_unshared(Client *client) {
  Subscription *subscription = NULL;
  Subscription *next = NULL;
  DL_FOREACH_SAFE2 (client->subscriptions, subscription, next, client_next) {
    Session *session = subscription->feed->session;
    Thing thing = thing_of_session(session->all, client->caller, &session->row);
    if (!access_can_see(client->api->access, client->caller, &thing)) {
      SessionEvent unshared = {journal_head(&session->journal).at.tick, "unshared"};
      send_event_to(subscription, subscription->next, &unshared);
      leave(subscription);
    }
  }
}

void feeds_catch_up(Client *client) {
  for (const Subscription *one = client->subscriptions; one; one = one->client_next) {
    review(one->feed);
  }
}
