<script setup lang="ts">
defineProps<{ variant?: "outline" }>();
</script>

<template>
  <button class="button" :class="variant"><slot /></button>
</template>

<style scoped>
[% include "shared/button.css" %]
</style>
