#include "api/refusal.h"

#include "api/request.h"
#include "codec/identifier.h"

typedef struct {
  Job job;
  RpcCall *call;
} Refusal;

static void send_refusal(Job *job, const Error *error) {
  (void)error; // whatever became of the session, the call's own fault is the answer
  rpc_send_refusal(((Refusal *)job)->call);
  free(job);
}

static bool has_call_from(const Session *session, const RpcPeer *peer) {
  const Job *job = session->jobs;
  while (job && job->caller != peer) {
    job = job->next;
  }
  return job != NULL;
}

void refuse_in_turn(void *api, RpcCall *call) {
  Sessions *sessions = ((Api *)api)->sessions;
  const RpcPeer *peer = rpc_call_peer(call);
  const Client *client = rpc_peer_data(peer);
  const char *name = json_text(rpc_call_params(call), "session");
  uint64_t id = 0;
  const Session *session = client && client->account && name && hex_read(name, &id)
                               ? sessions_find(sessions, (int64_t)id)
                               : NULL;
  Refusal *refusal = session && has_call_from(session, peer) ? malloc(sizeof *refusal) : NULL;
  if (!refusal) {
    rpc_send_refusal(call);
    return;
  }
  *refusal = (Refusal){{job_succeed, send_refusal, .user = client->account->user, .caller = peer,
                        .effect = JOB_READS, .skips_loading = true},
                       call};
  sessions_submit(sessions, (int64_t)id, NULL, &refusal->job);
}
