<script setup lang="ts">
defineProps<{ label: string; tone?: "neutral" | "good" | "warn" }>();
</script>

<template>
  <span class="badge" :class="tone">{{ label }}</span>
</template>

<style scoped>
[% include "shared/badge.css" %]
</style>
