reduce .[] as $part ({}; . * $part + { methods: (.methods + $part.methods) })
