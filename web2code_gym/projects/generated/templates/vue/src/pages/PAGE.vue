<script setup lang="ts">
[% for name in route.sections | map("component") | sort %]
import [[ name ]] from "../sections/[[ name ]].vue";
[% endfor %]
</script>

<template>
[% if route.path != "/" %]
  <h1>[[ route.label ]]</h1>
[% endif %]
[% for section in route.sections %]
  <[[ section | component ]] />
[% endfor %]
</template>
