#include "api/client.h"

#include "api/feed.h"

#include <utlist.h>

static void sign_out(Client *client) {
  feeds_leave_all(client);
  if (client->account) {
    client->account->used.of[QUOTA_CONNECTIONS]--;
    DL_DELETE(client->api->clients, client);
  }
  client->account = NULL;
  client->caller = (Caller){ROLE_NONE};
}

bool client_sign_in(Client *client, const char *token, Error *error) {
  Api *api = client->api;
  Digest digest = token_digest(token);
  Caller caller = directory_identify(&api->access->directory, &digest);
  if (caller.role == ROLE_NONE && token_is_of_link(token)) {
    return FAIL(error, ERROR_UNAUTHORIZED, "link",
                "this link has been revoked, or what it showed has been deleted");
  }
  if (caller.role == ROLE_NONE) {
    return FAIL(error, ERROR_UNAUTHORIZED, "token",
                "this token is not valid for this daemon; ask for a new sign-in link, or run "
                "`hebbd token`");
  }
  if (client->account && memcmp(&digest, &client->token, sizeof digest) == 0) {
    return true;
  }
  // A user's guests have an account between them, so that a crowd cannot lock the user out.
  Account *account = accounts_get(&api->sessions->accounts,
                                  caller.role == ROLE_GUEST ? -caller.user : caller.user, error);
  if (!account || !account_check(account, QUOTA_CONNECTIONS, error)) {
    return false;
  }
  sign_out(client);
  client->caller = caller;
  client->token = client->renewed = digest;
  client->account = account;
  account->used.of[QUOTA_CONNECTIONS]++;
  DL_APPEND(api->clients, client);
  rpc_peer_trust(client->peer, account);
  return true;
}

bool client_open(void *api, RpcPeer *peer, const char *token) {
  Client *client = calloc(1, sizeof *client);
  if (!client) {
    return false;
  }
  *client = (Client){api, peer};
  Error error;
  if (token && !client_sign_in(client, token, &error)) {
    if (error.kind == ERROR_UNAUTHORIZED) {
      free(client);
      return false;
    }
    rpc_peer_reject(peer, error.message);
  }
  if (rpc_peer_takes_notifications(peer)) {
    client->presence = presence_hold(calloc(1, sizeof *client->presence));
  }
  rpc_peer_set_data(peer, client);
  return true;
}

void client_close(void *api, RpcPeer *peer) {
  Client *client = rpc_peer_data(peer);
  rpc_peer_set_data(peer, NULL);
  sign_out(client);
  if (client->presence) {
    client->presence->ended = true;
    client->presence->ended_at = uv_now(((Api *)api)->sessions->loop);
  }
  presence_release(client->presence);
  free(client);
}

static void review(Client *client) {
  const Directory *directory = &client->api->access->directory;
  client->caller = directory_identify(directory, &client->token);
  if (client->caller.role == ROLE_NONE) {
    client->token = client->renewed;
    client->caller = directory_identify(directory, &client->token);
  }
  if (client->caller.role == ROLE_NONE) {
    sign_out(client);
    rpc_peer_dismiss(client->peer, "the token has been revoked");
  } else {
    feeds_leave_unshared(client);
  }
}

void clients_review(void *api) {
  Client *client = NULL;
  Client *next = NULL;
  DL_FOREACH_SAFE (((Api *)api)->clients, client, next) {
    review(client);
  }
}
