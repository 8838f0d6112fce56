<script setup lang="ts">
import AppButton from "./AppButton.vue";

defineProps<{ title: string }>();
defineEmits<{ close: [] }>();
</script>

<template>
  <div class="backdrop">
    <div role="dialog" aria-labelledby="dialog-title" class="panel">
      <h2 id="dialog-title">{{ title }}</h2>
      <p class="muted"><slot /></p>
      <AppButton @click="$emit('close')">[[ words.dismiss ]]</AppButton>
    </div>
  </div>
</template>

<style scoped>
[% include "shared/dialog.css" %]
</style>
