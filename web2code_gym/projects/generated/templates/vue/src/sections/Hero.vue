<script setup lang="ts">
import { ref } from "vue";
import AppButton from "../components/AppButton.vue";
import AppDialog from "../components/AppDialog.vue";

const open = ref(false);
</script>

<template>
  <section class="hero">
    <img src="../assets/art.svg" alt="" />
    <h1>[[ words.headline ]]</h1>
    <p class="lead muted">[[ words.lead ]]</p>
    <AppButton @click="open = true">[[ words.action ]]</AppButton>
    <AppDialog v-if="open" title="[[ words.action ]]" @close="open = false">
      [[ words.offer ]]
    </AppDialog>
  </section>
</template>

<style scoped>
[% include "shared/hero.css" %]
</style>
