<script setup lang="ts">
defineProps<{ flush?: boolean }>();
</script>

<template>
  <div class="card" :class="{ flush }"><slot /></div>
</template>

<style scoped>
[% include "shared/card.css" %]
</style>
