function [result, url] = hebbd(method, varargin)
  % Calls a method of the daemon at HEBBD_URL, with HEBBD_TOKEN:
  %
  %   state = hebbd('session.create', 'world', 'maze', 'seed', 1)
  %
  % An error's identifier is 'hebbd:' and its kind. A call that finds the daemon away is sent again
  % for half a minute, so give a step its at_tick, which makes it apply once.
  url = regexprep(getenv('HEBBD_URL'), '/$', '');
  if isempty(url), url = 'http://127.0.0.1:4322'; end
  call = struct('jsonrpc', '2.0', 'id', 1, 'method', method);
  call.params = cell2struct(varargin(2:2:end), varargin(1:2:end), 2);

  for attempt = 1:150
    reply = post([url '/rpc'], jsonencode(call));
    if isfield(reply, 'result'), result = reply.result; return; end
    if ~strcmp(reply.error.data.kind, 'unavailable'), break; end
    if attempt == 1, fprintf(2, 'Waiting for the daemon at %s\n', url); end
    pause(0.2);
  end
  error(['hebbd:' reply.error.data.kind], '%s', reply.error.message);
end

function reply = post(url, body)
  % Octave's webwrite can send only forms, so this goes through its Java interface.
  http = javaObject('java.net.URL', url).openConnection();
  http.setRequestProperty('Authorization', ['Bearer ' getenv('HEBBD_TOKEN')]);
  http.setRequestProperty('Content-Type', 'application/json');
  http.setDoOutput(true);
  try
    output = javaObject('java.io.OutputStreamWriter', http.getOutputStream(), 'UTF-8');
    output.write(body);
    output.close();
    if http.getResponseCode() < 400
      stream = http.getInputStream();
    else
      stream = http.getErrorStream();
    end
    reply = jsondecode(javaObject('java.util.Scanner', stream, 'UTF-8').nextLine());
  catch fault
    reply.error.data.kind = 'unavailable';
    reply.error.message = ['no daemon answers at ' url ': ' fault.message];
  end
end
