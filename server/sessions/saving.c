// A session's writes to the store: its first, each later one, and its deletion. A group's member is
// never saved alone, so whatever a crash leaves on disk is the whole group at one step.
#include "codec/identifier.h"
#include "log/log.h"
#include "sessions/internal.h"
#include "store/document_rows.h"

#include <assert.h>
#include <stdio.h>

typedef struct Save Save;
struct Save {
  Write write;
  Session *session;
  Job *job;       // that waits for it, if any
  SessionRow row; // as it stood, with a name of its own
  Chunks chunks;
  void (*settle)(const Save *save, const Error *error);
};

static void resume(Job *job, const Error *error) {
  if (error) {
    job->error = *error;
    job_fail(job);
  } else {
    job->then(job);
  }
}

static void receive(Write *write, const Error *error) {
  Save *save = CONTAINER_OF(write, Save, write);
  Session *session = save->session;
  assert(session->writes > 0);
  session->writes--;
  if (!error) {
    journal_forget(&session->journal, save->chunks.count);
  }
  chunks_clear(&save->chunks);
  save->settle(save, error);
  free(save->row.name);
  free(save);
}

// `request` gives the session, the job, and what to run and to do after. With `with_history`, the
// write takes the row and the journal as they stand.
static void send_to_disk(Save request, bool with_history) {
  Session *session = request.session;
  Save *save = malloc(sizeof *save);
  Error error;
  request.write.done = receive;
  request.row = session->row;
  request.row.name = session->row.name ? strdup(session->row.name) : NULL;
  bool is_ready = save && (request.row.name || !session->row.name);
  if (is_ready && with_history) {
    is_ready = journal_seal(&session->journal, &request.chunks, &request.row.head, &error);
  }
  if (!is_ready) {
    free(request.row.name);
    free(save);
    (void)FAIL_NO_MEMORY(&error);
    request.settle(&request, &error);
    return;
  }
  *save = request;
  session->writes++;
  disk_write(&session->all->disk, &save->write);
}

static bool write_progress(Write *write, Store *store, Error *error) {
  const Save *save = CONTAINER_OF(write, Save, write);
  return chunks_store(&save->chunks, store, save->row.id, error) &&
         store_update_session(store, &save->row, error);
}

static void note_fault(Session *session, const Error *error) {
  if (error && !session->storage_fault) {
    LOG(LOG_ERROR, "cannot save a session", "session", hex_of((uint64_t)session->row.id).text,
        "cause", error->message);
    if ((session->storage_fault = malloc(sizeof *error))) {
      *session->storage_fault = *error;
    }
  } else if (!error && session->storage_fault) {
    free(session->storage_fault);
    session->storage_fault = NULL;
    run_review(session);
  }
}

static void settle_progress(const Save *save, const Error *error) {
  Session *session = save->session;
  Job *waiting = session->awaiting_save;
  session->awaiting_save = NULL;
  session->unsaved |= error != NULL;
  note_fault(session, error);
  if (waiting && error) {
    resume(waiting, error);
  } else if (waiting) {
    job_save(waiting, waiting->then); // this write may have left before the job's own changes
  }
}

static void saving_start_alone(Session *session) {
  if (session->unsaved && session->writes == 0) {
    session->unsaved = false;
    send_to_disk((Save){{write_progress}, session, .settle = settle_progress}, true);
  }
}

typedef struct {
  Write write;
  Group *group;
  GroupRow row; // as it stood
  GroupReply *reply;
  bool moved; // or else only its members have changed
} GroupSave;

static bool write_step(Write *write, Store *store, Error *error) {
  const GroupSave *save = CONTAINER_OF(write, GroupSave, write);
  return !save->moved ||
         store_update_group(store, &save->row, save->reply ? save->reply->text : NULL, error);
}

static void settle_step(Write *write, const Error *error) {
  GroupSave *save = CONTAINER_OF(write, GroupSave, write);
  Group *group = save->group;
  group->writing = false;
  group->unsaved |= error && save->moved;
  if (group->save_due) {
    group_save(group);
  }
  group_reply_release(save->reply);
  group_release(group);
  free(save);
}

void group_save(Group *group) {
  group->save_due = true;
  GroupSave *save = group->moving || group->writing ? NULL : malloc(sizeof *save);
  if (!save) {
    return;
  }
  *save = (GroupSave){
      {write_step, settle_step}, group_hold(group), group->row, group->reply, group->unsaved};
  if (group->reply) {
    group->reply->holders++;
  }
  group->writing = true;
  group->save_due = group->unsaved = false;

  Disk *disk = &group->all->disk;
  disk_begin_together(disk);
  for (size_t i = 0; i < group->row.count; i++) {
    Session *member = sessions_find(group->all, group_member_id(group, i));
    if (member) {
      saving_start_alone(member);
    }
  }
  disk_write(disk, &save->write);
  disk_end_together(disk);
}

void saving_start(Session *session) {
  bool due = session->unsaved && session->writes == 0;
  Group *group = due ? group_of_member(session->all, session->row.id) : NULL;
  if (group) {
    group_save(group);
  } else {
    saving_start_alone(session);
  }
}

void job_save(Job *job, JobStage *then) {
  Session *session = job->session;
  if (!session->unsaved && session->writes == 0) {
    then(job);
    return;
  }
  assert(job == session->holder && !session->awaiting_save);
  job->then = then;
  session->awaiting_save = job;
  saving_start(session);
}

static bool write_creation(Write *write, Store *store, Error *error) {
  const Save *save = CONTAINER_OF(write, Save, write);
  const Map *map = save->session->simulation.shared->map;
  Document document = {map->digest, map->world->name, map->json};
  if (!store_put_document(store, save->row.owner, document, error)) {
    return false;
  }
  if (!store_add_session(store, &save->row, error)) {
    return false;
  }
  return chunks_store(&save->chunks, store, save->row.id, error);
}

static void settle_creation(const Save *save, const Error *error) {
  if (!error) {
    sessions_enter(save->session->all, save->session);
  }
  resume(save->job, error);
}

void session_establish(Session *session, Job *job, JobStage *then) {
  const SharedModel *shared = session->simulation.shared;
  SessionRow *row = &session->row;
  row->id = row->id ? row->id : identifier_next(&session->all->last_id); // a group gives its own
  snprintf(row->world, sizeof row->world, "%s", shared->model->spec.world->name);
  snprintf(row->controller, sizeof row->controller, "%s", shared->model->spec.controller->name);
  snprintf(row->map_digest, sizeof row->map_digest, "%s", shared->map->digest);
  session->changed = session->unsaved = false;
  job->then = then;
  Save creation = {{write_creation}, session, job, .settle = settle_creation};
  if (!sessions_add_by_id(session->all, session, &job->error)) {
    job_fail(job);
  } else if (session->temporary) {
    settle_creation(&creation, NULL);
  } else {
    send_to_disk(creation, true);
  }
}

static bool write_deletion(Write *write, Store *store, Error *error) {
  return store_delete_sessions(store, CONTAINER_OF(write, Save, write)->row.id, 1, error);
}

static void settle_deletion(const Save *save, const Error *error) {
  if (!error) {
    session_discard(save->session);
  }
  resume(save->job, error);
}

void job_delete_session(Job *job, JobStage *then) {
  job->then = then;
  Save deletion = {{write_deletion, .deletes = true}, job->session, job, .settle = settle_deletion};
  if (job->session->temporary) {
    settle_deletion(&deletion, NULL);
  } else {
    send_to_disk(deletion, false);
  }
}
