% Steers a robot away from the nearer wall, with the function in hebbd.m.
%
%   HEBBD_TOKEN=$(hebbd token) octave drive.m
[state, url] = hebbd('session.create', 'world', 'maze', 'controller', 'client', 'seed', 1);
id = state.session;
for step = 1:25
  % The rangefinders run from left to right, and rise as a wall nears.
  turn = state.observation(8) - state.observation(4);
  state = hebbd('session.step', 'session', id, 'at_tick', state.tick, 'ticks', 4, 'action', turn);
end
fprintf('Drove %d ticks: %s/#session=%s\n', state.tick, url, id);
