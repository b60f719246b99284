% Steers a robot away from the nearer wall. Octave's webwrite can send only forms, so this posts
% through Octave's Java interface.
%
%   HEBBD_TOKEN=$(hebbd token) octave drive.m
url = regexprep(getenv('HEBBD_URL'), '/$', '');
if isempty(url), url = 'http://127.0.0.1:4322'; end

function result = call(url, method, varargin)
  body = struct('jsonrpc', '2.0', 'id', 1, 'method', method, 'params', struct(varargin{:}));
  http = javaObject('java.net.URL', [url '/rpc']).openConnection();
  http.setRequestProperty('Authorization', ['Bearer ' getenv('HEBBD_TOKEN')]);
  http.setRequestProperty('Content-Type', 'application/json');
  http.setDoOutput(true);
  output = javaObject('java.io.OutputStreamWriter', http.getOutputStream(), 'UTF-8');
  output.write(jsonencode(body));
  output.close();
  reply = jsondecode(javaObject('java.util.Scanner', http.getInputStream(), 'UTF-8').nextLine());
  if isfield(reply, 'error'), error('%s', reply.error.message); end
  result = reply.result;
end

state = call(url, 'session.create', 'world', 'maze', 'controller', 'client', 'seed', 1);
session = state.session;
for step = 1:25
  % The rangefinders run from left to right, and rise as a wall nears.
  turn = state.observation(8) - state.observation(4);
  state = call(url, 'session.step', 'session', session, 'ticks', 4, 'action', turn);
end
fprintf('Drove %d ticks: %s/#session=%s\n', state.tick, url, session);
