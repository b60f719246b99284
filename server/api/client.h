// One connection, or one POST, and who is behind it.
#pragma once

#include "api/api.h"

// It is freed when the peer closes, which a call may outlive.
typedef struct Client {
  Api *api;
  RpcPeer *peer;
  Caller caller;
  Account *account;      // that it and its calls count against; NULL unless it is signed in
  Digest token, renewed; // the second is one that it has asked for, and moves on to
  Presence *presence;    // NULL for a POST
  struct Subscription *subscriptions;
  size_t subscription_count;
  struct Client *prev, *next;
} Client;

// RpcHandlers' `opened` and `closed`.
bool client_open(void *api, RpcPeer *peer, const char *token);
void client_close(void *api, RpcPeer *peer);

bool client_sign_in(Client *client, const char *token, Error *error);
// After users or shares have changed: closes those whose tokens are gone, and ends the
// subscriptions that may no longer be had.
void clients_review(void *api);
