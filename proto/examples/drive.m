% Steers a robot away from the nearer wall, with the function in hebbd.m.
%
%   HEBBD_TOKEN=$(hebbd token) octave drive.m
%
% Set MAP to hard-maze or kheperax-standard for a robot that takes two numbers.
map = getenv('MAP');
if isempty(map), map = 'two-detours'; end
[state, url] = hebbd('session.create', 'world', 'maze', 'controller', 'client', 'map', map, ...
                     'seed', 1);
id = state.session;
for step = 1:25
  seen = state.observation; % the rangefinders run from left to right
  switch map
    case {'medium-maze', 'hard-maze'}
      action = [seen(2) - seen(4), 1]; % turn and speed, from distances
    case 'kheperax-standard'
      action = [seen(3), seen(1)]; % the left and right wheels, from distances
    otherwise
      action = seen(8) - seen(4); % the turn, from readings that rise as a wall nears
  end
  state = hebbd('session.step', 'session', id, 'at_tick', state.tick, 'ticks', 4, 'action', action);
end
fprintf('Drove %d ticks: %s/#session=%s\n', state.tick, url, id);
