// A member is never saved alone, so whatever a crash leaves on disk is the group at one step.
#include "sessions/internal.h"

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
