# Bash completion for hebbd. The words come from its own help, so they are never out of date.
# shellcheck shell=bash

_hebbd() {
  local hebbd=$1 word=$2 command=${COMP_WORDS[1]} words=
  if ((COMP_CWORD == 1)); then
    words="$("$hebbd" --help | awk '/^  /{print $1}') --help --version"
  elif [[ $word == -* ]]; then
    words=$("$hebbd" "$command" --help 2>/dev/null | grep --only-matching -e '--[a-z-]*')
  elif ((COMP_CWORD == 2)) && [[ $command == run || $command == spec ]]; then
    words=$("$hebbd" spec | awk '{print $1}')
  elif ((COMP_CWORD == 2)); then
    # The verbs of a usage line such as "hebbd map convert FILE | export NAME | schema".
    words=$("$hebbd" "$command" --help 2>/dev/null | sed '/^ *--\|^$/,$d' |
      grep --only-matching --perl-regexp "(hebbd $command|\|) \K[a-z]+")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort --unique)
}

complete -o default -F _hebbd hebbd
